// OpenMP's routines, for a Clang that was installed without its OpenMP headers.
#ifndef CUVET_PRELUDE_FALLBACK_OMP_H
#define CUVET_PRELUDE_FALLBACK_OMP_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    void *state;
} omp_lock_t;

int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_max_threads(void);
int omp_get_num_procs(void);
int omp_get_level(void);
int omp_in_parallel(void);
void omp_set_num_threads(int count);
void omp_set_dynamic(int is_on);
void omp_set_nested(int is_on);
void omp_set_max_active_levels(int count);
double omp_get_wtime(void);
double omp_get_wtick(void);
void omp_init_lock(omp_lock_t *lock);
void omp_destroy_lock(omp_lock_t *lock);
void omp_set_lock(omp_lock_t *lock);
void omp_unset_lock(omp_lock_t *lock);
int omp_test_lock(omp_lock_t *lock);

#ifdef __cplusplus
}
#endif

#endif
