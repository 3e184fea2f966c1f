#include "formats/http_client.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <array>
#include <utility>

namespace pipex::formats {

// NOLINTBEGIN(google-runtime-int): the library's signatures.
class HttpClient::Transfer {
 public:
  explicit Transfer(Options options) : options_(std::move(options)) {
    constexpr long kConnectSeconds = 10;
    for (const char* name : {"libcurl.so.4", "libcurl-gnutls.so.4"}) {
      if (library_ == nullptr) library_ = ::dlopen(name, RTLD_NOW | RTLD_LOCAL);
    }
    if (library_ == nullptr)
      throw std::runtime_error(
          "ClickHouse needs libcurl.so.4, which cannot be loaded; install it, and use the package "
          "or a build from source in place of the static binary");
    handle_ = function<decltype(curl_easy_init)>("curl_easy_init")();
    if (handle_ == nullptr) throw std::runtime_error("libcurl cannot start");
    // Asking whether a large body is welcome would only cost a round trip.
    headers_ = function<decltype(curl_slist_append)>("curl_slist_append")(nullptr, "Expect:");
    set(CURLOPT_HTTPHEADER, headers_);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_PROXY, "");  // A proxy would see the password.
    set(CURLOPT_USERNAME, options_.user.c_str());
    set(CURLOPT_PASSWORD, options_.password.c_str());
    if (!options_.trusted_certificates.empty())
      set(CURLOPT_CAINFO, options_.trusted_certificates.c_str());
    set(CURLOPT_CONNECTTIMEOUT, std::min<long>(kConnectSeconds, options_.silent_seconds));
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, long{options_.silent_seconds});
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_data);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &Transfer::on_progress);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    function<decltype(curl_easy_cleanup)>("curl_easy_cleanup")(handle_);
    function<decltype(curl_slist_free_all)>("curl_slist_free_all")(headers_);
  }

  Reply post(const std::string& url, Bytes body, const std::function<void(Bytes)>& sink) {
    sink_ = &sink;
    error_text_.clear();
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_POSTFIELDS, body.empty() ? "" : as_text(body).data());
    const CURLcode code = function<decltype(curl_easy_perform)>("curl_easy_perform")(handle_);
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, {}));
    if (code == CURLE_ABORTED_BY_CALLBACK) throw Failure("it did not answer in time");
    if (code != CURLE_OK) throw Failure(error_.data());
    return {status(), error_text_};
  }

 private:
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(::dlsym(library_, name));
  }
  template <class Value>
  void set(CURLoption option, Value value) {
    function<CURLcode(CURL*, CURLoption, ...)>("curl_easy_setopt")(handle_, option, value);
  }
  int status() const {
    long status = 0;
    function<CURLcode(CURL*, CURLINFO, ...)>("curl_easy_getinfo")(handle_, CURLINFO_RESPONSE_CODE,
                                                                  &status);
    return static_cast<int>(status);
  }

  static std::size_t on_data(char* data, std::size_t /*one*/, std::size_t size, void* context) {
    constexpr std::size_t kLongestError = 4096;
    Transfer& own = *static_cast<Transfer*>(context);
    try {
      if (own.status() == 200) {
        (*own.sink_)(as_bytes({data, size}));
      } else {
        own.error_text_.append(data, std::min(size, kLongestError - own.error_text_.size()));
      }
    } catch (...) {
      own.thrown_ = std::current_exception();
      return 0;
    }
    return size;
  }
  static int on_progress(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    const auto& go_on = static_cast<Transfer*>(context)->options_.go_on;
    return !go_on || go_on() ? 0 : 1;
  }

  Options options_;
  void* library_ = nullptr;  // Never unloaded: curl leaves handlers behind.
  CURL* handle_ = nullptr;
  curl_slist* headers_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_{};
  const std::function<void(Bytes)>* sink_ = nullptr;
  std::string error_text_;
  std::exception_ptr thrown_;
};
// NOLINTEND(google-runtime-int)

HttpClient::HttpClient(Options options)
    : transfer_(std::make_unique<Transfer>(std::move(options))) {}
HttpClient::~HttpClient() = default;

HttpClient::Reply HttpClient::post(const std::string& url, Bytes body,
                                   const std::function<void(Bytes)>& sink) {
  return transfer_->post(url, body, sink);
}

}  // namespace pipex::formats
