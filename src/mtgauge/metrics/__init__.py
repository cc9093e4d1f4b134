"""One file a metric. `mtgauge.registry` names them."""
