/* Lets a fixed number of threads through at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Gate Gate;

/* All zero holds no place. */
typedef struct {
    Gate *gate;
} Pass;

Gate *gate_new(unsigned places);
void gate_free(Gate *gate);

/* Gives up the place that `pass` holds, if any, and waits for one here. False if it took too long.
 */
bool gate_enter(Gate *gate, Pass *pass);

void pass_clear(Pass *pass);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)
