#include <sqlite3.h>

// Swift cannot call variadic functions.
static inline int seedbed_sqlite_stop_counting_memory(void) { return sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }

// Nor can it safely set a global.
static inline void seedbed_sqlite_spill_into(const char *folder) { sqlite3_temp_directory = sqlite3_mprintf("%s", folder); }
