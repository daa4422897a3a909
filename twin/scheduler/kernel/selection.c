/* The loops of twin/scheduler/selection.py. */

#define NO_IMPORT_ARRAY
#include "loops.h"

typedef struct {
    Array values, ids;
    long long limit;
    int is_floor;
} Bound;

/* Nodes are filtered a batch at a time, one bound after another. That takes no branch that depends on a node. */
#define BATCH 256

/* Of the `count` places in `kept`, keeps those whose node holds the bound, and returns how many. */
static int keep_holding(const Bound bound, const int64_t *nodes, int *kept, int count) {
    int64_t least = bound.is_floor ? bound.limit : INT64_MIN, most = bound.is_floor ? INT64_MAX : bound.limit;
    int left = 0;
    for (int each = 0; each < count; each++) {
        int place = kept[each];
        int64_t index = bound.ids.ints ? at(&bound.ids, nodes[place]) : nodes[place];
        if (!within(&bound.values, index)) return 0;
        int64_t value = bound.values.flags ? bound.values.flags[index] : bound.values.ints[index];
        kept[left] = place;
        left += (value >= least) & (value <= most);
    }
    return left;
}

PyObject *search(PyObject *module, PyObject *args) {
    Array nodes;
    Py_ssize_t wanted;
    PyObject *listed;
    if (!PyArg_ParseTuple(args, "O&nO!", as_ints, &nodes, &wanted, &PyList_Type, &listed)) return NULL;
    Py_ssize_t count = PyList_GET_SIZE(listed);
    Bound *bounds = PyMem_New(Bound, count);
    int64_t *found = PyMem_New(int64_t, nodes.length), *cells;
    PyObject *result = NULL;
    if (bounds == NULL || found == NULL) {
        PyErr_NoMemory();
        goto done;
    }
    for (Py_ssize_t each = 0; each < count; each++) {
        Bound *bound = &bounds[each];
        if (!parse_item(listed, each, "O&O&Lp", as_ints_or_mask, &bound->values, as_ints_or_none, &bound->ids,
                        &bound->limit, &bound->is_floor))
            goto done;
    }
    npy_intp examined = nodes.length, feasible = 0;
    for (npy_intp first = 0; first < examined; first += BATCH) {
        int kept[BATCH], left = nodes.length - first < BATCH ? nodes.length - first : BATCH;
        for (int place = 0; place < left; place++) kept[place] = place;
        for (Py_ssize_t each = 0; each < count; each++) left = keep_holding(bounds[each], nodes.ints + first, kept, left);
        int taken = 0;
        while (taken < left && feasible < wanted) found[feasible++] = nodes.ints[first + kept[taken++]];
        if (taken < left) examined = first + kept[taken];
    }
    PyObject *slots = new_ints(feasible, &cells);
    if (slots == NULL) goto done;
    memcpy(cells, found, feasible * sizeof(int64_t));
    result = Py_BuildValue("nN", examined, slots);
done:
    PyMem_Free(bounds);
    PyMem_Free(found);
    return checked(result);
}

PyObject *below(PyObject *module, PyObject *args) {
    Array values;
    long long limit;
    if (!PyArg_ParseTuple(args, "O&L", as_ints, &values, &limit)) return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (values.length + 7) / 8);
    if (bytes == NULL) return NULL;
    const int64_t *cells = values.ints, floor = limit;
    for (npy_intp first = 0, size = values.length; first < size; first += 8) {
        unsigned byte = 0;
        for (int bit = 0; bit < 8 && first + bit < size; bit++) byte |= (cells[first + bit] < floor) << bit;
        PyBytes_AS_STRING(bytes)[first / 8] = (char)byte;
    }
    return bytes;
}

PyObject *least_among(PyObject *module, PyObject *args) {
    Array values, places;
    if (!PyArg_ParseTuple(args, "O&O&", as_ints, &values, as_ints, &places)) return NULL;
    int64_t least = at(&values, at(&places, 0));
    for (npy_intp each = 1; each < places.length; each++) {
        int64_t value = at(&values, places.ints[each]);
        if (value < least) least = value;
    }
    return checked(PyLong_FromLongLong(least));
}

static bool add_up(PyObject *scores, int64_t *totals, npy_intp count) {
    int64_t same_for_all = 0;
    for (Py_ssize_t each = 0; each < PyList_GET_SIZE(scores); each++) {
        long long weight;
        PyObject *given;
        Array points;
        if (!parse_item(scores, each, "LO", &weight, &given)) return false;
        if (PyLong_Check(given)) {
            same_for_all += weight * PyLong_AsLongLong(given);
        } else if (given != Py_None) {
            if (!as_ints(given, &points) || !within(&points, count - 1)) return false;
            for (npy_intp place = 0; place < count; place++) totals[place] += weight * points.ints[place];
        }
    }
    for (npy_intp place = 0; place < count; place++) totals[place] += same_for_all;
    return true;
}

PyObject *choose(PyObject *module, PyObject *args) {
    Py_ssize_t count;
    PyObject *scores, *result = NULL;
    unsigned long long draw;
    if (!PyArg_ParseTuple(args, "nO!K", &count, &PyList_Type, &scores, &draw)) return NULL;
    if (count < 2) return PyErr_Format(PyExc_ValueError, "there is no choice among %zd nodes", count);
    int64_t *totals = PyMem_Calloc(count, sizeof(int64_t));
    if (totals == NULL) return PyErr_NoMemory();
    PyObject *stored = add_up(scores, totals, count) ? PyBytes_FromStringAndSize(NULL, 4 * count) : NULL;
    if (stored != NULL) {
        unsigned char *bytes = (unsigned char *)PyBytes_AS_STRING(stored);
        int64_t best = INT64_MIN, second = INT64_MIN;
        uint64_t ties = 0;
        for (npy_intp place = 0; place < count; place++) {
            int64_t total = totals[place];
            for (int byte = 0; byte < 4; byte++) bytes[4 * place + byte] = (uint64_t)total >> 8 * byte;
            int64_t lesser = total < best ? total : best;
            if (lesser > second) second = lesser;
            if (total > best) best = total;
        }
        for (npy_intp place = 0; place < count; place++) ties += totals[place] == best;
        npy_intp winner = 0;
        for (uint64_t skipped = draw % ties; skipped || totals[winner] != best; winner++) {
            skipped -= totals[winner] == best;
        }
        result = Py_BuildValue("n(LL)N", winner, (long long)best, (long long)second, stored);
    }
    PyMem_Free(totals);
    return checked(result);
}
