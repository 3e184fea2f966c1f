// libtraceevent can load plugins, though pipex never asks it to. The linker sends its calls of
// dlopen here, since a static binary cannot load a library safely.
extern "C" void* __wrap_dlopen(const char* /*path*/, int /*flags*/) { return nullptr; }
