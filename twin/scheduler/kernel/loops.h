/* What the loops share: reading their arguments, and reaching into arrays safely. */

#define PY_SSIZE_T_CLEAN
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL twin_loops_numpy
#include <Python.h>
#include <numpy/arrayobject.h>
#include <stdbool.h>
#include <stdint.h>

/* Slots are read as 64-bit integers. Elsewhere the build fails, and NumPy does the work. */
typedef char slots_have_64_bits[sizeof(npy_intp) == sizeof(int64_t) ? 1 : -1];

/* A borrowed array of integers or of booleans. Both pointers are NULL for None. */
typedef struct {
    const int64_t *ints;
    const npy_bool *flags;
    npy_intp length;
} Array;

/* Converters for PyArg_ParseTuple's "O&". */
int as_ints(PyObject *object, void *array);
int as_ints_or_none(PyObject *object, void *array);
int as_ints_or_mask(PyObject *object, void *array);
int as_mask_or_none(PyObject *object, void *array);

/* Like PyArg_ParseTuple, for the item at this place in a list. */
int parse_item(PyObject *list, Py_ssize_t place, const char *format, ...);

/* A new array of zeros, and through `cells` its memory. */
PyObject *new_ints(npy_intp length, int64_t **cells);

/* A loop notes an index out of range here and goes on, so that it needs no way out. The GIL guards it. */
extern bool out_of_range;

/* Ends a call: returns its result, or drops it if anything went wrong. */
PyObject *checked(PyObject *result);

static inline bool within(const Array *array, int64_t index) {
    if ((uint64_t)index < (uint64_t)array->length) return true;
    out_of_range = true;
    return false;
}

static inline int64_t at(const Array *array, int64_t index) { return within(array, index) ? array->ints[index] : 0; }

/* The greatest index, or a negative one. An array that has it `within` can be read at all of them, unchecked. */
int64_t last_of(const Array *indexes);

PyObject *add_amounts(PyObject *module, PyObject *args);
PyObject *search(PyObject *module, PyObject *args);
PyObject *below(PyObject *module, PyObject *args);
PyObject *least_among(PyObject *module, PyObject *args);
PyObject *choose(PyObject *module, PyObject *args);
PyObject *normalised(PyObject *module, PyObject *args);
PyObject *fit_scores(PyObject *module, PyObject *args);
PyObject *balance_scores(PyObject *module, PyObject *args);
PyObject *spread_scores(PyObject *module, PyObject *args);
PyObject *affinity_scores(PyObject *module, PyObject *args);
