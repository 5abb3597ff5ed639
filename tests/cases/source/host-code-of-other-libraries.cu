//@ out float c[32]
//@ k<<<1, 32>>>(c)
//@ expect c = 3 * i
#include <opencv2/opencv.hpp>
#include <thrust/device_vector.h>
#include <torch/extension.h>

using namespace cv;
namespace fs = std::filesystem;
thrust::device_vector<float> everything(100);
const std::string kName = "scale";
static std::map<int, std::pair<int, int>> table{{1, {2, 3}}};

struct Scale {
  float by;
  __device__ float operator()(float x) const { return by * x; }
  std::string name() const;
  friend std::ostream& operator<<(std::ostream& out, const Scale& scale) { return out << scale.by; }
};
std::string Scale::name() const { return kName; }

template <class T>
std::enable_if_t<std::is_same_v<T, cv::Mat>, T> copyOf(const T& image) { return image.clone(); }

__global__ void k(float* c) { c[threadIdx.x] = Scale{3}(threadIdx.x); }

TORCH_LIBRARY(ops, m) { m.def("k", [](torch::Tensor t) { k<<<1, 32>>>(t.data_ptr<float>()); }); }
