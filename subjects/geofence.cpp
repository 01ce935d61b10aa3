// Whether a position lies inside a fence, by counting the edges that a ray from it crosses.
#include <array>
#include <cstddef>
#include <cstdint>

namespace nav {

struct Point {
  std::int16_t x, y;
};

template <std::size_t Corners> bool inside(const std::array<Point, Corners> &fence, Point position) {
  bool odd = false;
  Point from = fence.back();
  for (const Point to : fence) {
    if ((from.y > position.y) != (to.y > position.y)) {
      const std::int64_t along = std::int64_t{to.x - from.x} * (position.y - from.y) / (to.y - from.y);
      if (position.x < from.x + along) odd = !odd;
    }
    from = to;
  }
  return odd;
}

} // namespace nav
