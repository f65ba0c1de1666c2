/* Prints printf(). Drivers want its format, and whatever %s prints, as literals. */
#include "spirv/analysis/analysis.h"
#include "spirv/print/printer.h"

const char *c_printf(printer *out, const ir_value *instruction) {
    ir_buffer arguments = {0};
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        ir_value *operand = instruction->operands[i];
        const char *text = ir_constant_string(out->module, operand);
        c_add_item(out, &arguments,
                   text ? c_quote(out, text)
                        : c_format(out, "%s%s", i ? "" : "(constant char *)", c_value(out, operand)));
    }
    return c_format(out, "printf(%s)", c_list(&arguments));
}
