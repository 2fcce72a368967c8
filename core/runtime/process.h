/* What all contexts share: the environment, and one lock that survives fork(). */
#ifndef CORE_RUNTIME_PROCESS_H
#define CORE_RUNTIME_PROCESS_H

void lock_process(void);
void unlock_process(void);

/* A variable's value, or `otherwise` if it is unset or empty, or the program is privileged. */
const char *environment_or(const char *variable, const char *otherwise);

#endif
