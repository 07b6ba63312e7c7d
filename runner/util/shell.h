#pragma once

/* `text` as one word of a shell's command, quoted only if it needs to be. Free it. */
char *shell_word(const char *text);
