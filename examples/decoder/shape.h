/* What the host and the kernels of the decoder share. */
#ifndef AMBI_EXAMPLES_DECODER_SHAPE_H
#define AMBI_EXAMPLES_DECODER_SHAPE_H

/* A group has a work-item for each number of a head. */
enum { HEAD_SIZE = 64, DECODER_GROUP = HEAD_SIZE, MAX_POSITIONS = 256 };

#define NORM_EPSILON 1e-5f
#define ROTATION_BASE 10000.0f

#endif
