// A deliberate data race, which shows that ThreadSanitizer works on this machine.
#include <atomic>
#include <thread>

int main() {
  int shared = 0;
  std::atomic<bool> written = false;  // Relaxed, so it spaces the writes without ordering them.
  std::thread other([&] {
    ++shared;
    written.store(true, std::memory_order_relaxed);
  });
  while (!written.load(std::memory_order_relaxed)) std::this_thread::yield();
  ++shared;
  other.join();
  return shared == 2 ? 0 : 1;
}
