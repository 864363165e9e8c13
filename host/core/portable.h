#pragma once

// Marks a function that GPU kernels call too. The GPU build defines it on the command line.
#ifndef FASTLOGIT_PORTABLE
#define FASTLOGIT_PORTABLE
#endif
