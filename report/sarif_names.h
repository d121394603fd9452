// The spellings that the SARIF writer and reader share. Lists are in the order of their enums.
#ifndef CUVET_REPORT_SARIF_NAMES_H
#define CUVET_REPORT_SARIF_NAMES_H

#include <stddef.h>

#define SARIF_ROOT_ID "SRCROOT"
#define SARIF_CONTEXT_PRINT "primaryLocationLineHash"
#define SARIF_FAULT_PRINT "cuvetFault/v1"
#define SARIF_LINE_PRINT "cuvetLine/v1"
#define SARIF_FAILURE "not-analysed"
#define SARIF_OMISSION "left-out"
#define SARIF_NOTICE "budget-spent"
#define SARIF_COMMENT "suppression-comment"

static const char *const sarif_grades[] = {"latent", "possible", "certain"};
static const char *const sarif_baseline_states[] = {NULL, "new", "unchanged"};
static const char *const sarif_argument_kinds[] = {"integer", "buffer", "hostBuffer", "other"};
static const char *const sarif_picture_kinds[] = {NULL, "buffer", "budget", "race", "lanes"};
static const char *const sarif_access_verdicts[] = {"proved", "conditional", "undecided", "faulty"};
static const char *const sarif_launch_verdicts[] = {"unchecked", "checked", "cut"};

#endif
