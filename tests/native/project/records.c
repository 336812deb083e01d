/* An extension with planted bugs. Each lies behind a word that only the C code knows. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define APART __attribute__((noinline))

APART static int copy_name(const char *text, Py_ssize_t size) {
    volatile char *name = PyMem_Malloc(4);
    for (Py_ssize_t i = 0; i < size && i < 8; i++)
        name[i] = text[i];
    PyMem_Free((void *)name);
    return 0;
}

APART static int drop_entry(void) {
    int *volatile entry = calloc(1, sizeof(int));
    free(entry);
    return *entry;
}

APART static int add_up(int count) {
    volatile int total = INT_MAX;
    return total + count;
}

APART static int follow(int *volatile link) { return *link; }

APART static int give_up(void) { abort(); }

APART static int descend(volatile int depth) {
    volatile int below = depth < 0 ? 0 : descend(depth + 1);
    return below;
}

static PyObject *parse(PyObject *module, PyObject *arguments) {
    const char *text;
    Py_ssize_t size;
    int result = 0;
    if (!PyArg_ParseTuple(arguments, "y#", &text, &size))
        return NULL;
    if (size >= 4 && text[0] == 'N' && text[1] == ':')
        result = copy_name(text + 2, size - 2);
    else if (size >= 4 && memcmp(text, "DROP", 4) == 0)
        result = drop_entry();
    else if (size >= 4 && memcmp(text, "SUM+", 4) == 0)
        result = add_up((int)size);
#ifdef EVERY_ENDING
    else if (size >= 4 && memcmp(text, "LINK", 4) == 0)
        result = follow((int *)16);
    else if (size >= 4 && memcmp(text, "QUIT", 4) == 0)
        result = give_up();
    else if (size >= 4 && memcmp(text, "DEEP", 4) == 0)
        result = descend(0);
#endif
    return PyLong_FromLong(result);
}

static PyMethodDef methods[] = {{"parse", parse, METH_VARARGS, NULL}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "records", NULL, -1, methods};

PyMODINIT_FUNC PyInit_records(void) { return PyModule_Create(&definition); }
