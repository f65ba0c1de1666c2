/* Reading the small files of /sys and /etc. */
#ifndef AMBI_CLI_DOCTOR_LINUX_FILES_H
#define AMBI_CLI_DOCTOR_LINUX_FILES_H

/* The file's first line without the space around it, or NULL and errno. The caller frees it. */
char *read_first_line(const char *path);

/* The paths in `folder` whose names match the shell pattern, sorted. The caller frees them with free_paths(). */
char **find_paths(const char *folder, const char *pattern);
void free_paths(char **paths);

#endif
