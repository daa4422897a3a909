/* The extension module, and the helpers of loops.h. */

#include "loops.h"

bool out_of_range = false;

enum { INTS = 1, MASK = 2, NONE = 4 };

static int as_array(PyObject *object, Array *array, int allowed) {
    *array = (Array){NULL, NULL, 0};
    if (object == Py_None && allowed & NONE) return 1;
    PyArrayObject *given = (PyArrayObject *)object;
    if (PyArray_Check(object) && PyArray_NDIM(given) == 1 && PyArray_ISCARRAY_RO(given)) {
        array->length = PyArray_DIM(given, 0);
        if (allowed & INTS && PyArray_ISSIGNED(given) && PyArray_ITEMSIZE(given) == sizeof(int64_t)) {
            array->ints = PyArray_DATA(given);
            return 1;
        }
        if (allowed & MASK && PyArray_ISBOOL(given)) {
            array->flags = PyArray_DATA(given);
            return 1;
        }
    }
    PyErr_Format(PyExc_TypeError, "expected a flat, contiguous array of the declared type, not %R", object);
    return 0;
}

int as_ints(PyObject *object, void *array) { return as_array(object, array, INTS); }
int as_ints_or_none(PyObject *object, void *array) { return as_array(object, array, INTS | NONE); }
int as_ints_or_mask(PyObject *object, void *array) { return as_array(object, array, INTS | MASK); }
int as_mask_or_none(PyObject *object, void *array) { return as_array(object, array, MASK | NONE); }

int parse_item(PyObject *list, Py_ssize_t place, const char *format, ...) {
    PyObject *item = PyList_GetItem(list, place);
    if (item == NULL) return 0;
    va_list targets;
    va_start(targets, format);
    int parsed = PyArg_VaParse(item, format, targets);
    va_end(targets);
    return parsed;
}

PyObject *new_ints(npy_intp length, int64_t **cells) {
    PyObject *array = PyArray_SimpleNew(1, &length, NPY_INT64);
    if (array != NULL) {
        *cells = PyArray_DATA((PyArrayObject *)array);
        memset(*cells, 0, length * sizeof(int64_t));
    }
    return array;
}

int64_t last_of(const Array *indexes) {
    uint64_t last = 0;
    for (npy_intp place = 0; place < indexes->length; place++) {
        if ((uint64_t)indexes->ints[place] > last) last = indexes->ints[place];
    }
    return last;
}

PyObject *checked(PyObject *result) {
    if (out_of_range && !PyErr_Occurred()) PyErr_SetString(PyExc_IndexError, "a slot or a domain is out of range");
    out_of_range = false;
    if (!PyErr_Occurred()) return result;
    Py_XDECREF(result);
    return NULL;
}

#define LOOP(name) {#name, name, METH_VARARGS, NULL}

static PyMethodDef loops[] = {
    LOOP(add_amounts),   LOOP(search),          LOOP(below),           LOOP(least_among),
    LOOP(choose),        LOOP(normalised),      LOOP(fit_scores),      LOOP(balance_scores),
    LOOP(spread_scores), LOOP(affinity_scores), {NULL, NULL, 0, NULL},
};

static struct PyModuleDef module = {.m_base = PyModuleDef_HEAD_INIT, .m_name = "_loops", .m_methods = loops};

PyMODINIT_FUNC PyInit__loops(void) {
    import_array();
    return PyModule_Create(&module);
}
