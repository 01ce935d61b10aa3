/* Its bounds are in varint.ffx. */
#include <stdint.h>

/* Adds up the base-128 numbers in a buffer. One of more than five bytes is cut short. */
uint32_t sum_varints(const uint8_t *bytes, int length) {
  uint32_t sum = 0;
  int at = 0;
  while (at < length) {
    int shift = 0;
    uint8_t byte;
    do {
      byte = bytes[at++];
      sum += (uint32_t)(byte & 0x7f) << shift;
      shift += 7;
    } while ((byte & 0x80) && shift < 35 && at < length);
  }
  return sum;
}
