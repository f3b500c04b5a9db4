tacho_version(3)

# NAME

tacho_version - the version of libtacho

# SYNOPSIS

```
#include <tacho.h>

const char *tacho_version(void);
```

# RETURN VALUE

The version of the library that is running, such as "0.1.0", as a constant
string. A program that was built against one release runs with any later one.

# SEE ALSO

*libtacho*(3)
