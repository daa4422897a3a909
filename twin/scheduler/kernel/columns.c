/* The loop of twin/scheduler/cache/columns.py. */

#define NO_IMPORT_ARRAY
#include "loops.h"

PyObject *add_amounts(PyObject *module, PyObject *args) {
    PyObject *columns, *amounts, *resource, *amount;
    long long slot, sign;
    if (!PyArg_ParseTuple(args, "O!LO!L", &PyDict_Type, &columns, &slot, &PyDict_Type, &amounts, &sign)) return NULL;
    for (Py_ssize_t position = 0; !PyErr_Occurred() && PyDict_Next(amounts, &position, &resource, &amount);) {
        PyObject *column = PyDict_GetItemWithError(columns, resource);
        Array cells;
        if (column == NULL || !as_ints(column, &cells) || !within(&cells, slot)) continue;
        if (PyArray_FailUnlessWriteable((PyArrayObject *)column, "a column") < 0) break;
        long long number = PyLong_AsLongLong(amount);
        /* Unsigned, so that it wraps around. */
        if (!PyErr_Occurred()) ((uint64_t *)cells.ints)[slot] += (uint64_t)sign * (uint64_t)number;
    }
    return checked(Py_NewRef(Py_None));
}
