/* Fitting on a cluster. The library makes the requests and serves them, and the caller carries
 * them. See docs/dask.md. */
#ifndef STILLWOOD_C_CLUSTER_H
#define STILLWOOD_C_CLUSTER_H

#include "stillwood/c/fit.h"

STILLWOOD_BEGIN_C

/* The bytes of a request or a reply. */
typedef struct stillwood_message {
  const char* data;
  size_t size;
} stillwood_message;

/* The workers, and your function that carries messages to them. */
typedef struct stillwood_cluster {
  size_t n_workers;
  /* For boosted trees, the rows that each worker holds. They follow each other and make up the
   * table, and the dataset's own tells just its columns. For an auto forest, all are 0. */
  const size_t* rows;
  /* Has each worker serve its request, and sets its reply, which must be valid until the next call.
   * Any result but 0 ends the fit. */
  int (*ask)(void* context, const stillwood_message* requests, stillwood_message* replies);
  void* context;
} stillwood_cluster;

/* Fits on a cluster. The model is the one that stillwood_fit would give for the whole table. */
STILLWOOD_API stillwood_status stillwood_fit_on(const stillwood_cluster* cluster,
                                                const stillwood_options* options,
                                                const stillwood_dataset* dataset,
                                                const stillwood_fit_extras* extras,
                                                stillwood_model** model);

/* Answers the requests of one fit, from one thread at a time. */
typedef struct stillwood_worker stillwood_worker;

/* Makes a worker that holds the rows of `partitions`, in order. Their values must outlive it. */
STILLWOOD_API stillwood_status stillwood_worker_create(const stillwood_table* partitions,
                                                       size_t n_partitions, int n_jobs,
                                                       stillwood_worker** worker);
/* Frees the worker. */
STILLWOOD_API void stillwood_worker_free(stillwood_worker* worker);

/* Answers one request. The reply is valid until the worker's next call. To replace a lost worker,
 * send a new one everything that the old one was sent, with a null `reply` for the requests that
 * were already answered. */
STILLWOOD_API stillwood_status stillwood_worker_serve(stillwood_worker* worker,
                                                      const stillwood_message* request,
                                                      stillwood_message* reply);

STILLWOOD_END_C

#endif
