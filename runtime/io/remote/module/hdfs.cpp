// HDFS, through the libhdfs and the Java classes of the user's Hadoop installation.
#include <arrow/filesystem/hdfs.h>

#include "runtime/io/remote/module/arrow_file_system.h"
#include "runtime/io/remote/remote.h"

namespace pipec::rt {
namespace {

class HdfsFileSystem : public ArrowFileSystem {
 public:
  void make_folder(const std::string& path) override {
    check(client_of(path).CreateDir(inner_path(Address(path)), true), "make", path);
  }

  void move(const std::string& from, const std::string& to) override {
    remove(to);  // A rename does not replace a file.
    check(client_of(from).Move(inner_path(Address(from)), inner_path(Address(to))), "write", to);
  }

 private:
  arrow::Result<std::shared_ptr<arrow::fs::FileSystem>> connect(const std::string& authority) override {
    arrow::fs::HdfsOptions options;
    options.ConfigureEndPoint("default", 0);
    if (!authority.empty()) {
      ARROW_ASSIGN_OR_RAISE(options, arrow::fs::HdfsOptions::FromUri("hdfs://" + authority));
    }
    options.ConfigureReplication(0);  // As the cluster is configured.
    auto client = arrow::fs::HadoopFileSystem::Make(options);
    if (client.status().message().starts_with("Unable to load"))
      return arrow::Status::IOError("no Hadoop installation was found");
    return client;
  }

  std::string inner_path(const Address& address) const override { return "/" + address.key; }

  std::string hint_for(const std::string& message) const override {
    if (!message.contains("Hadoop installation") && !message.contains("connection failed")) return {};
    return "set JAVA_HOME and HADOOP_HOME, and set CLASSPATH to what `hadoop classpath --glob` prints";
  }
};

}  // namespace

FileSystem* pipe_hdfs_file_system() {
  static auto* const files = new HdfsFileSystem;
  return files;
}

}  // namespace pipec::rt
