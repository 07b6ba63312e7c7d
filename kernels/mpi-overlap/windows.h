/* Starts all ranks at one instant. A barrier would not do: ranks leave it at different times. */
#ifndef KERNELS_MPI_OVERLAP_WINDOWS_H
#define KERNELS_MPI_OVERLAP_WINDOWS_H

typedef struct {
    double offset_s;      /* from this rank's clock to the first rank's */
    double uncertainty_s; /* the most by which two ranks' readings of that clock can differ */
    double notice_s;      /* how long before its start a window is agreed */
} Windows;

/* All ranks call each of these together. Clocks drift, so open new windows for each measurement. */
Windows windows_open(void);

/* Agrees on the next start, and returns it when it has come. */
double windows_await(const Windows *windows);

/* The first rank's clock. Any rank may call this alone. */
double windows_now_s(const Windows *windows);

#endif
