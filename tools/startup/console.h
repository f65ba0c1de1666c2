/* The console of a program on Windows, which shows UTF-8 for as long as the program runs. */
#ifndef AMBI_TOOLS_STARTUP_CONSOLE_H
#define AMBI_TOOLS_STARTUP_CONSOLE_H

/* Gives the console its own code page back. Only TerminateProcess() needs this call: every other ending makes it. */
void console_restore(void);

#endif
