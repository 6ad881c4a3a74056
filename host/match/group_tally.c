#include "match/group_tally.h"

#include "base/util.h"

void irb_tally_add_value_bins(irb_tally *tally, const irb_columns *columns, size_t a, size_t b,
                              const uint32_t *bins) {
    const uint8_t *x = irb_columns_row(columns, a), *y = irb_columns_row(columns, b);
    for (int c = 0; c < columns->by_count; c++) {
        if (x[c] == IRB_NO_VALUE || y[c] == IRB_NO_VALUE) continue;
        uint64_t *counts =
            tally->by_value + irb_value_bins_at(columns, c, x[c], y[c], IRB_IMPOSTOR);
        IRB_FOR_NONZERO (step, bins, IRB_GRID + 1) counts[step] += bins[step];
    }
}

void irb_tally_add_value_pair(irb_tally *tally, const irb_manifest *manifest, size_t a, size_t b,
                              int step, bool genuine) {
    const irb_columns *columns = &manifest->columns;
    const uint8_t *x = irb_columns_row(columns, a), *y = irb_columns_row(columns, b);
    for (int c = 0; c < columns->by_count; c++) {
        if (x[c] == IRB_NO_VALUE || y[c] == IRB_NO_VALUE) continue;
        tally->by_value[irb_value_bins_at(columns, c, x[c], y[c], genuine) + step]++;
        if (x[c] == y[c] && tally->value_cell_length)
            irb_cells_add(tally->value_cells + irb_value_cells_at(columns, c, x[c]),
                          manifest->cutoff_cell[0], step, &manifest->entries[a],
                          &manifest->entries[b]);
    }
    if (!columns->rejects || !genuine) return;
    int last = IRB_MIN(x[columns->by_count], y[columns->by_count]);
    tally
        ->by_value[irb_rejection_bins_at(columns, IRB_MIN(last, IRB_REJECTION_STEPS - 1)) + step]++;
}
