// Turns faults and overlong calls into the outcome of an evaluation.
#pragma once

void installSignalHandlers();

// While on, a call past the step limit is noticed within a tenth of a millisecond, not at the next slow tick.
void setPromptTimer(bool on);
