#pragma once

// WEFT_API marks what libweft_core exports. WEFT_VISIBLE marks a header-only type whose identity
// must be shared between libraries, as an exception's must. WEFT_DETAIL_PER_MODULE marks an inline
// variable of which each library has its own. Otherwise g++ makes it one for the whole process,
// even between libraries that were opened with RTLD_LOCAL, and none of them can be unloaded.
#if defined(_WIN32)
#if defined(weft_core_EXPORTS)
#define WEFT_API __declspec(dllexport)
#else
#define WEFT_API __declspec(dllimport)
#endif
#define WEFT_VISIBLE
#define WEFT_DETAIL_PER_MODULE
#else
#define WEFT_API __attribute__((visibility("default")))
#define WEFT_VISIBLE WEFT_API
#define WEFT_DETAIL_PER_MODULE __attribute__((visibility("hidden")))
#endif

// Marks the code that traces a kernel, which runs a few times in a process. The compiler then
// spends less time on it and on all that only it calls.
#if defined(__GNUC__)
#define WEFT_DETAIL_COLD __attribute__((cold))
#else
#define WEFT_DETAIL_COLD
#endif
