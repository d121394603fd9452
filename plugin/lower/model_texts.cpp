// Embeds the files of models/.
#include "model_files.h"

__asm__(".pushsection .rodata\n.globl model_texts\n.hidden model_texts\nmodel_texts: " CUVET_MODEL_FILES
        ".byte 0\n.popsection");
