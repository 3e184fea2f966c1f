#pragma once

// Marks a member that only programs written against release 0.1 use. It is an error in this tree.
// All that need not be a member is in packaging/compat/.
#ifdef PIPEX_OWN_TREE
#define PIPEX_RELEASED [[deprecated("kept for programs written against pipex 0.1")]]
#else
#define PIPEX_RELEASED
#endif
