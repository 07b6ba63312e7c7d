#include "runner/server/gate.h"

enum {
    LONGEST_WAIT_S = 25
};

struct Gate {
    GAsyncQueue *places;
};

Gate *gate_new(unsigned places)
{
    Gate *gate = g_new(Gate, 1);

    gate->places = g_async_queue_new();
    while (places-- > 0)
        g_async_queue_push(gate->places, gate);
    return gate;
}

void gate_free(Gate *gate)
{
    g_async_queue_unref(gate->places);
    g_free(gate);
}

bool gate_enter(Gate *gate, Pass *pass)
{
    pass_clear(pass);
    pass->gate = g_async_queue_timeout_pop(gate->places, (guint64)LONGEST_WAIT_S * G_USEC_PER_SEC);
    return pass->gate;
}

void pass_clear(Pass *pass)
{
    if (pass->gate)
        g_async_queue_push(pass->gate->places, pass->gate);
    pass->gate = NULL;
}
