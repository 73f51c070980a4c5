#define OFFSET 7u
