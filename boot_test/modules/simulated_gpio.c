// The kernel's own gpio-sim, which Debian does not build, with the interrupt simulator that it needs.
#include <linux/irq.h>
#include <linux/irqdesc.h>

// Modules may not call the first, and may call the others.
#define irq_to_desc(irq) irq_data_to_desc(irq_get_irq_data(irq))

#undef pr_fmt
#include "gpio-sim.c"
#include "irq_sim.c"
