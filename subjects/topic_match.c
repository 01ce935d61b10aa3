/* Matches a message's topic against a subscription, where + stands for one level and # for all the rest. */
#include <stdbool.h>

bool topic_match(const char *filter, const char *topic) {
  while (*filter != '\0') {
    if (*filter == '#') return filter[1] == '\0';
    if (*filter == '+') {
      while (*topic != '\0' && *topic != '/') topic++;
    } else if (*filter == *topic) {
      topic++;
    } else {
      return false;
    }
    filter++;
  }
  return *topic == '\0';
}
