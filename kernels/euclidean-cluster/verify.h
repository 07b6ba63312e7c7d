/* Checks a detection by other means than the back ends': a flood fill over points, not a union-find
 * over cells, and a rectangle along every edge of a hull that is built in double precision. */
#ifndef KERNELS_EUCLIDEAN_CLUSTER_VERIFY_H
#define KERNELS_EUCLIDEAN_CLUSTER_VERIFY_H

#include "../common/verify.h"
#include "cluster.h"

/* The clusters must be exactly right, and boxes and centroids right to a millimetre. */
Verdict verify_detection(Frame frame, const Detection *detection);

#endif
