#include "models/switch/balancer.h"

#define ADDRESS(name) &balancer_##name,
#define NAME(name) #name,

const Balancer *const balancers[] = {FOR_EACH_BALANCER(ADDRESS)};
const char *const balancer_names[] = {FOR_EACH_BALANCER(NAME) NULL};
