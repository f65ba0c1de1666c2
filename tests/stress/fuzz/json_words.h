/* Words for every format that is JSON: its punctuation, numbers at their edges, and text that must stay text. */
#ifndef AMBI_TESTS_STRESS_FUZZ_JSON_WORDS_H
#define AMBI_TESTS_STRESS_FUZZ_JSON_WORDS_H

#define JSON_WORDS                                                                                                     \
    "[", "]", "{", "}", ",", ":", "\"", "null", "true", "false", "0", "1", "-", "e308", "e-320", "4294967297", "\\\"", \
        "\\n", "\\r", "\\u0000", "\\u001b", "\\u007f", "\\u009b", "\\uffff", "\\ud83d\\ude00", "\xc3\xa9",             \
        "\xef\xbb\xbf", "</script>", "<b>", "&lt", "]]>", "%s%n",                                                      \
        "\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac"

#endif
