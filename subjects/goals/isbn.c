enum isbn { MALFORMED, WRONG_CHECK_DIGIT, ISBN_10, ISBN_13 };

/* Checks a book number. Hyphens and spaces may stand anywhere. */
enum isbn isbn_check(const char *text) {
  int digits = 0, by_position = 0, by_turns = 0, prefix = 0, has_x = 0;
  for (; *text; text++) {
    int value;
    if (*text == '-' || *text == ' ') continue;
    if (*text >= '0' && *text <= '9') {
      value = *text - '0';
    } else if (*text == 'X' && digits == 9) {
      value = 10;
      has_x = 1;
    } else {
      return MALFORMED;
    }
    if (digits < 3) prefix = 10 * prefix + value;
    by_position += (10 - digits) * value;
    by_turns += digits % 2 ? 3 * value : value;
    digits++;
  }
  if (digits == 10) {
    if (by_position % 11 != 0) return WRONG_CHECK_DIGIT;
    return ISBN_10;
  }
  if (digits != 13 || has_x || (prefix != 978 && prefix != 979)) return MALFORMED;
  if (by_turns % 10 != 0) return WRONG_CHECK_DIGIT;
  return ISBN_13;
}
