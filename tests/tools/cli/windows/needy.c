/* A DLL that does not load without faulty.dll. */
void *clGetExtensionFunctionAddress(const char *name);

__declspec(dllexport) void *find_function(const char *name) {
    return clGetExtensionFunctionAddress(name);
}
