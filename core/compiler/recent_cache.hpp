#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace gridlens {

/// The most recently used results, for any thread.
template <class T>
class RecentCache {
 public:
  std::shared_ptr<const T> find(const std::string& key) {
    const std::scoped_lock lock(m_mutex);
    const auto found = std::ranges::find(m_entries, key, &Entry::key);
    if (found == m_entries.end()) return nullptr;
    m_entries.splice(m_entries.begin(), m_entries, found);
    return found->value;
  }

  void add(std::string key, std::shared_ptr<const T> value) {
    const std::scoped_lock lock(m_mutex);
    m_entries.push_front({std::move(key), std::move(value)});
    if (m_entries.size() > kCapacity) m_entries.pop_back();
  }

 private:
  static constexpr std::size_t kCapacity = 16;
  struct Entry {
    std::string key;
    std::shared_ptr<const T> value;
  };
  std::mutex m_mutex;
  std::list<Entry> m_entries;
};

}  // namespace gridlens
