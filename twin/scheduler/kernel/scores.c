/* The loops of the scoring plugins. Floating-point steps come in NumPy's order, since a score can hang on one bit. */

#define NO_IMPORT_ARRAY
#include "loops.h"

#include <math.h>

#define MAX_SCORE 100

typedef struct {
    int64_t least, most;
} Extremes;

/* For a >= 0 and b > 0. Dividing doubles is several times as quick, and exact while they hold the operands exactly. */
static inline int64_t quotient(int64_t a, int64_t b) {
    return (uint64_t)(a | b) >> 53 ? a / b : (int64_t)((double)a / (double)b);
}

static Extremes extremes(const int64_t *values, npy_intp count) {
    Extremes found = {INT64_MAX, INT64_MIN};
    for (npy_intp place = 0; place < count; place++) {
        if (values[place] < found.least) found.least = values[place];
        if (values[place] > found.most) found.most = values[place];
    }
    return found;
}

PyObject *normalised(PyObject *module, PyObject *args) {
    Array slots, raw;
    int64_t *scores;
    if (!PyArg_ParseTuple(args, "O&O&", as_ints, &slots, as_ints, &raw)) return NULL;
    PyObject *result = new_ints(slots.length, &scores);
    if (result == NULL) return NULL;
    for (npy_intp place = 0; place < slots.length; place++) scores[place] = at(&raw, slots.ints[place]);
    int64_t most = extremes(scores, slots.length).most;
    for (npy_intp place = 0; most > 0 && place < slots.length; place++) {
        scores[place] = quotient(scores[place] * MAX_SCORE, most);
    }
    return checked(result);
}

typedef struct {
    long long weight, wanted;
    Array free, capacity, present;
} Usage;

/* Usages that can be read unchecked at these slots. The caller frees them. */
static Usage *read_usages(PyObject *listed, PyObject *wanted, const Array *slots) {
    int64_t last = last_of(slots);
    Usage *parts = PyMem_New(Usage, PyList_GET_SIZE(listed));
    if (parts == NULL) return (Usage *)PyErr_NoMemory();
    for (Py_ssize_t each = 0; each < PyList_GET_SIZE(listed); each++) {
        Usage *part = &parts[each];
        PyObject *amount = PyList_GetItem(wanted, each);
        if (amount == NULL || !PyArg_Parse(amount, "L", &part->wanted) ||
            !parse_item(listed, each, "LO&O&O&", &part->weight, as_ints, &part->free, as_ints, &part->capacity,
                        as_mask_or_none, &part->present) ||
            !within(&part->free, last) || !within(&part->capacity, last) ||
            (part->present.flags && !within(&part->present, last))) {
            PyMem_Free(parts);
            return NULL;
        }
    }
    return parts;
}

static inline bool is_present(const Usage *part, int64_t slot) {
    return part->present.flags == NULL || part->present.flags[slot];
}

static inline int64_t capacity_of(const Usage *part, int64_t slot) {
    int64_t capacity = part->capacity.ints[slot];
    return capacity > 0 ? capacity : 1;
}

static inline int64_t left_of(const Usage *part, int64_t slot) {
    int64_t left = part->free.ints[slot] - part->wanted;
    return left > 0 ? left : 0;
}

PyObject *fit_scores(PyObject *module, PyObject *args) {
    Array slots, curve;
    PyObject *listed, *wanted;
    int counts_room;
    int64_t *scores;
    if (!PyArg_ParseTuple(args, "O&O!OpO&", as_ints, &slots, &PyList_Type, &listed, &wanted, &counts_room,
                          as_ints_or_none, &curve))
        return NULL;
    Usage *parts = read_usages(listed, wanted, &slots);
    PyObject *result = parts ? new_ints(slots.length, &scores) : NULL;
    Py_ssize_t count = PyList_GET_SIZE(listed);
    for (npy_intp place = 0; result && place < slots.length; place++) {
        int64_t slot = slots.ints[place], total = 0, weights = 0;
        for (const Usage *part = parts; part < parts + count; part++) {
            int64_t capacity = capacity_of(part, slot), left = left_of(part, slot);
            int64_t points = quotient((counts_room ? left : capacity - left) * MAX_SCORE, capacity);
            if (curve.ints) points = at(&curve, points);
            if (is_present(part, slot) && (curve.ints == NULL || points > 0)) {
                total += points * part->weight;
                weights += part->weight;
            }
        }
        if (weights > 0) scores[place] = curve.ints ? quotient(2 * total + weights, 2 * weights) : quotient(total, weights);
    }
    PyMem_Free(parts);
    return checked(result);
}

static inline double share_of(const Usage *part, int64_t slot) {
    int64_t capacity = capacity_of(part, slot);
    return (double)(capacity - left_of(part, slot)) / (double)capacity;
}

static inline double deviation(const Usage *parts, Py_ssize_t count, int64_t slot) {
    double sum = 0, last = 0, last_but_one = 0, squares = 0;
    int present = 0;
    for (const Usage *part = parts; part < parts + count; part++) {
        if (!is_present(part, slot)) continue;
        last_but_one = last;
        sum += last = share_of(part, slot);
        present++;
    }
    if (present <= 2) return present == 2 ? fabs(last_but_one - last) / 2 : 0;
    for (const Usage *part = parts; part < parts + count; part++) {
        if (!is_present(part, slot)) continue;
        double distance = share_of(part, slot) - sum / present;
        squares += distance * distance;
    }
    return sqrt(squares / present);
}

PyObject *balance_scores(PyObject *module, PyObject *args) {
    Array slots;
    PyObject *listed, *wanted;
    int64_t *scores;
    if (!PyArg_ParseTuple(args, "O&O!O", as_ints, &slots, &PyList_Type, &listed, &wanted)) return NULL;
    Usage *parts = read_usages(listed, wanted, &slots);
    PyObject *result = parts ? new_ints(slots.length, &scores) : NULL;
    Py_ssize_t count = PyList_GET_SIZE(listed);
    for (npy_intp place = 0; result && place < slots.length; place++) {
        scores[place] = (int64_t)((1 - deviation(parts, count, slots.ints[place])) * MAX_SCORE);
    }
    PyMem_Free(parts);
    return checked(result);
}

/* Adds one soft constraint's term to each node's sum. */
static bool add_spread(const Array *slots, PyObject *terms, Py_ssize_t each, double *sums) {
    Array counts, ids;
    long long flattening;
    int by_node;
    if (!parse_item(terms, each, "O&O&Lp", as_ints, &counts, as_ints, &ids, &flattening, &by_node)) return false;
    npy_intp domains = by_node ? slots->length : 0;
    if (!by_node) {
        bool *seen = PyMem_Calloc(counts.length, sizeof(bool));
        if (seen == NULL) return PyErr_NoMemory();
        for (npy_intp place = 0; place < slots->length; place++) {
            int64_t domain = at(&ids, slots->ints[place]);
            if (within(&counts, domain) && !seen[domain]) {
                seen[domain] = true;
                domains++;
            }
        }
        PyMem_Free(seen);
    }
    double weight = log((double)(domains + 2));
    for (npy_intp place = 0; place < slots->length; place++) {
        int64_t slot = slots->ints[place], domain = at(&ids, slot);
        if (domain) sums[place] += (double)at(&counts, by_node ? slot + 1 : domain) * weight + (double)flattening;
    }
    return true;
}

PyObject *spread_scores(PyObject *module, PyObject *args) {
    Array slots;
    PyObject *terms;
    int64_t *scores;
    if (!PyArg_ParseTuple(args, "O&O!", as_ints, &slots, &PyList_Type, &terms)) return NULL;
    double *sums = PyMem_Calloc(slots.length, sizeof(double));
    if (sums == NULL) return PyErr_NoMemory();
    Py_ssize_t added = 0;
    while (added < PyList_GET_SIZE(terms) && add_spread(&slots, terms, added, sums)) added++;
    PyObject *result = PyErr_Occurred() ? NULL : new_ints(slots.length, &scores);
    if (result != NULL) {
        for (npy_intp place = 0; place < slots.length; place++) scores[place] = (int64_t)(sums[place] + 0.5);
        Extremes raw = extremes(scores, slots.length);
        for (npy_intp place = 0; place < slots.length; place++) {
            bool is_flat = raw.least == raw.most || raw.most <= 0;
            scores[place] = is_flat ? MAX_SCORE : quotient(MAX_SCORE * (raw.most + raw.least - scores[place]), raw.most);
        }
    }
    PyMem_Free(sums);
    return checked(result);
}

PyObject *affinity_scores(PyObject *module, PyObject *args) {
    Array slots, counts, ids;
    PyObject *terms;
    long long weight;
    int64_t *scores;
    if (!PyArg_ParseTuple(args, "O&O!", as_ints, &slots, &PyList_Type, &terms)) return NULL;
    PyObject *result = new_ints(slots.length, &scores);
    if (result == NULL) return NULL;
    for (Py_ssize_t each = 0; each < PyList_GET_SIZE(terms); each++) {
        if (!parse_item(terms, each, "LO&O&", &weight, as_ints, &counts, as_ints, &ids)) return checked(result);
        for (npy_intp place = 0; place < slots.length; place++) {
            scores[place] += weight * at(&counts, at(&ids, slots.ints[place]));
        }
    }
    Extremes raw = extremes(scores, slots.length);
    double range = raw.least < raw.most ? (double)(raw.most - raw.least) : 1;
    for (npy_intp place = 0; place < slots.length; place++) {
        scores[place] = (int64_t)(MAX_SCORE * ((double)(scores[place] - raw.least) / range));
    }
    return checked(result);
}
