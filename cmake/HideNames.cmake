# cmake -DNM=... -DOBJCOPY=... -DARCHIVE=... -P HideNames.cmake
#
# Puts ambi__ before each internal name of a static library for Windows, so that none can clash with a program's own.
# They cannot be made local there, since LLVM's linker joins no objects into one. Names that start with _ are the
# compiler's; .refptr.NAME is where it keeps the address of a variable.
execute_process(COMMAND "${NM}" --extern-only --defined-only "${ARCHIVE}" OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [BCDRT] [A-Za-z][A-Za-z0-9_]*" names "${symbols}")
list(TRANSFORM names REPLACE "^ . " "")
list(FILTER names EXCLUDE REGEX "^ambi_")
list(REMOVE_DUPLICATES names)
list(TRANSFORM names REPLACE "^(.+)$" "\\1 ambi__\\1\n.refptr.\\1 .refptr.ambi__\\1\n")
file(WRITE "${ARCHIVE}.names" ${names})
execute_process(COMMAND "${OBJCOPY}" "--redefine-syms=${ARCHIVE}.names" "${ARCHIVE}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${ARCHIVE}.names")
