#include <arrow/filesystem/s3fs.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "runtime/io/remote/module/arrow_file_system.h"
#include "runtime/io/remote/remote.h"
#include "runtime/io/support.h"
#include "runtime/schedule/interrupt.h"

namespace pipec::rt {
namespace {

constexpr double kConnectSeconds = 2;
constexpr double kStalledSeconds = 30;
/// S3 copies no larger object in one request.
constexpr std::int64_t kLargestCopy = std::int64_t{5} << 30;

/// The first of these variables that is set, or nothing.
std::string setting(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

/// The path that the TLS library was built with does not exist where Pipe has been installed.
std::string certificates_file() {
  if (std::string named = setting({"AWS_CA_BUNDLE", "SSL_CERT_FILE"}); !named.empty()) return named;
  for (const char* path :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (access(path, R_OK) == 0) return path;
  }
  return {};
}

/// A service that has never answered is probably misnamed, and is soon given up on. One that has is given a
/// minute to come back.
class Retries : public arrow::fs::S3RetryStrategy {
 public:
  void note_answer() { has_answered_ = true; }

  bool ShouldRetry(const AWSErrorDetail& error, std::int64_t retries) override {
    return error.should_retry && retries < (has_answered_ ? 32 : 1) && !interrupt_requested();
  }
  std::int64_t CalculateDelayBeforeNextRetry(const AWSErrorDetail& /*error*/, std::int64_t retries) override {
    constexpr std::int64_t kLongestMillis = 2000;
    return std::min(kLongestMillis, std::int64_t{100} << std::min<std::int64_t>(retries, 5));
  }

 private:
  std::atomic<bool> has_answered_ = false;
};

class S3FileSystem : public ArrowFileSystem {
 public:
  void make_folder(const std::string& /*path*/) override {}

  void move(const std::string& from, const std::string& to) override {
    const FileInfo source = stat(from);
    if (source.size <= kLargestCopy) {
      check(client_of(from).CopyFile(inner_path(Address(from)), inner_path(Address(to))), "write", to);
    } else {
      copy_through_memory(source, to);
    }
    check(client_of(from).DeleteFile(inner_path(Address(from))), "remove", from);
  }

 private:
  void copy_through_memory(const FileInfo& source, const std::string& to) {
    const std::unique_ptr<InputFile> input = open(source);
    const std::unique_ptr<OutputFile> output = create(to);
    for_each_block(*input, 0, source.size, [&](std::string_view bytes) { output->write(bytes); });
    output->close();
  }

  arrow::Result<std::shared_ptr<arrow::fs::FileSystem>> connect(const std::string& bucket) override {
    if (bucket.empty()) return arrow::Status::Invalid("it names no bucket");
    if (bucket.find_first_of(":@") != std::string::npos) {
      // The usual error would show the path, and with it the secret.
      fail_with_hint("an S3 path cannot hold credentials or a port",
                     "set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL");
    }
    ARROW_RETURN_NOT_OK(start_library());
    const auto retries = std::make_shared<Retries>();
    arrow::fs::S3Options options = arrow::fs::S3Options::Defaults();
    options.retry_strategy = retries;
    options.connect_timeout = kConnectSeconds;
    options.request_timeout = kStalledSeconds;
    options.background_writes = false;  // They would pile up in memory behind a slow link.
    options.allow_delayed_open = true;  // A small file takes one request.
    options.region = setting({"AWS_REGION", "AWS_DEFAULT_REGION"});
    options.endpoint_override = setting({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
    if (options.endpoint_override.empty()) {
      // A bucket answers only in its own region, whichever the settings name.
      options.region = arrow::fs::ResolveS3BucketRegion(bucket).ValueOr(options.region);
    }
    ARROW_ASSIGN_OR_RAISE(auto client, arrow::fs::S3FileSystem::Make(options));

    // Being refused is an answer too, since a user may have rights to only some of a bucket's keys.
    const arrow::Result<arrow::fs::FileInfo> found = client->GetFileInfo(bucket);
    // Registered only now, this runs before the statics that a first request makes are destroyed.
    std::atexit([] { std::ignore = arrow::fs::EnsureS3Finalized(); });
    if (!found.ok() && !found.status().message().contains("ACCESS_DENIED")) return found.status();
    if (found.ok() && !found->IsDirectory())
      return arrow::Status::IOError("there is no bucket `", bucket, "`");
    retries->note_answer();
    return client;
  }

  static arrow::Status start_library() {
    if (arrow::fs::IsS3Initialized()) return arrow::Status::OK();
    ARROW_RETURN_NOT_OK(arrow::fs::Initialize({.tls_ca_file_path = certificates_file()}));
    return arrow::fs::InitializeS3({.log_level = arrow::fs::S3LogLevel::Off});
  }

  std::string inner_path(const Address& address) const override {
    return address.key.empty() ? address.authority : address.authority + "/" + address.key;
  }

  std::string hint_for(const std::string& message) const override {
    if (message.contains("NETWORK_CONNECTION"))
      return "check the network, and AWS_ENDPOINT_URL if the service is not Amazon's";
    if (message.contains("ACCESS_DENIED") || message.contains("ACCESS_KEY") ||
        message.contains("SIGNATURE")) {
      return "the credentials were refused; they come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
             "from ~/.aws";
    }
    return {};
  }
};

}  // namespace

FileSystem* pipe_s3_file_system() {
  static auto* const files = new S3FileSystem;
  return files;
}

}  // namespace pipec::rt
