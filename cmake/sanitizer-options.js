// Linked into the start of the sanitized glue. A failed malloc must return null, as it does in a release,
// and recording a stack for each allocation would make the tests many times slower.
Module['ASAN_OPTIONS'] = 'allocator_may_return_null=1:malloc_context_size=0:quarantine_size_mb=16';
Module['UBSAN_OPTIONS'] = 'print_stacktrace=1';
