// Macros for the tables of fields whose destination is a struct node.
#pragma once

#include "script/field.h"

#define NODE_OFFSET(member) offsetof(struct node, member)
// The `min` and `max` of a length, in meters.
#define LENGTH_RANGE 0, 1e9
