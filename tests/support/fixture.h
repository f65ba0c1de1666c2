/* What the runtime's suites share: a context and a queue on the device that the environment names, and helpers whose
 * results are released after the test. */
#ifndef AMBI_TESTS_SUPPORT_FIXTURE_H
#define AMBI_TESTS_SUPPORT_FIXTURE_H

#include <ambi/ambi.h>
#include <criterion/criterion.h>
#include <stdlib.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define OK(call) expect_status(call, AMBI_OK, "", #call, __FILE__, __LINE__)

/* The call fails with that status, and its message contains `text`. */
#define REFUSED(call, status, text) expect_status(call, status, text, #call, __FILE__, __LINE__)
#define INVALID(call, text) expect_status(call, AMBI_ERROR_INVALID_ARGUMENT, text, #call, __FILE__, __LINE__)

#define DEVICE_SUITE(name) TestSuite(name, .init = fixture_open, .fini = fixture_close, .timeout = 300)

extern ambi_context *context;
extern ambi_queue *queue;
extern const ambi_device_info *device;

void fixture_open(void);
void fixture_close(void);
void expect_status(ambi_status got, ambi_status wanted, const char *text, const char *call, const char *file, int line);

/* A device without addresses fails the case, unless AMBI_TEST_NO_ADDRESSES announces one. Then the case is skipped. */
void need_addresses(void);

/* Zeroed. */
void *scratch(size_t size);
ambi_queue *new_queue(uint64_t flags);
ambi_buffer *new_buffer(ambi_memory_kind kind, size_t size);
ambi_buffer *new_view(ambi_buffer *buffer, size_t offset, size_t size);
ambi_buffer *upload(const void *bytes, size_t size);
void *download(ambi_buffer *buffer);
ambi_module *new_module(const void *bytes, size_t size, const ambi_module_desc *desc);
ambi_kernel *new_kernel(ambi_module *module, const char *name);

/* kernels.cl, from the first producer. */
ambi_module *test_module(void);
ambi_kernel *test_kernel(const char *name);

/* Bytes that differ from seed to seed and from place to place. */
void *noise(size_t size, uint64_t seed);
uint64_t next_random(uint64_t *state);

void expect_bytes(const void *got, const void *wanted, size_t size);
void expect_all(ambi_buffer *buffer, uint32_t value);

/* Queues some milliseconds of work, so that what follows is still waiting when the host goes on. */
void keep_busy(ambi_queue *busy);

/* `buffer` filled with one 32-bit value. */
ambi_buffer *filled(ambi_buffer *buffer, uint32_t value);

#endif
