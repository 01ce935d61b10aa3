#pragma once

// Empties the list of traced comparisons.
void resetComparisons();
