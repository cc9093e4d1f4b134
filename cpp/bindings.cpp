#include "bindings.hpp"

NB_MODULE(_core, module) {
    mtgauge::bindings::add_text(module);
    mtgauge::bindings::add_metrics(module);
    mtgauge::bindings::add_search(module);
}
