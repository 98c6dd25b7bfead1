// A job needs only libraries that pipec itself has loaded, so it is linked against those very files, and the
// machine needs no C toolchain.
#include "compiler/cli/linker.h"

#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>
#include <link.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "compiler/cli/installation.h"

namespace pipec {
namespace {

namespace fs = std::filesystem;

/// A folder beside the output, so that the finished file can be renamed into place.
class WorkFolder {
 public:
  explicit WorkFolder(const fs::path& output) {
    std::string pattern = fs::absolute(output).replace_filename(".pipec-build-XXXXXX");
    if (mkdtemp(pattern.data()) == nullptr)
      throw fmt::system_error(errno, "cannot write {}", output.string());
    path_ = pattern;
  }
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

  std::string add(const std::string& name, std::string_view contents) const {
    fmt::ostream file = fmt::output_file((path_ / name).string());
    file.print("{}", contents);
    file.close();
    return name;
  }

 private:
  fs::path path_;
};

int add_library_arguments(dl_phdr_info* library, std::size_t, void* list) {
  auto& arguments = *static_cast<std::vector<std::string>*>(list);
  const fs::path path = library->dlpi_name;
  if (!path.has_parent_path()) return 0;  // This executable, or the kernel's.

  if (library->dlpi_addr == getauxval(AT_BASE)) arguments.push_back("--dynamic-linker=" + path.string());
  const fs::path folder = fs::canonical(path.parent_path());
  arguments.push_back(folder / path.filename());
  // The rest are the system's, or are found through the run-time library.
  const std::string name = path.filename();
  if (name.starts_with("libpipe_runtime") || name.starts_with("libstdc++")) {
    arguments.insert(arguments.end(), {"-rpath", folder});
  }
  return 0;
}

void run_in(const fs::path& folder, std::vector<std::string> command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int failure = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw fmt::system_error(failure, "cannot start {}", command[0]);

  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) throw std::runtime_error("linking the job failed");
}

}  // namespace

void link_job(const ObjectCode& code, const std::string& output) {
  const WorkFolder work(output);
  std::vector<std::string> command = {helper_path("ld.lld"),
                                      "-pie",
                                      "--eh-frame-hdr",
                                      "--build-id",
                                      "-z",
                                      "now",
                                      "--enable-new-dtags",
                                      "--allow-shlib-undefined",
                                      "-o",
                                      "job",
                                      helper_path("job_start.o")};
  for (std::size_t i = 0; i < code.objects.size(); ++i) {
    command.push_back(work.add(fmt::format("code{}.o", i), code.objects[i]));
  }
  // The linker names this file's bytes _binary_cpu_start, which is where job_start.o looks.
  const std::string cpu = fmt::format("{} {}{}", code.cpu, fmt::join(code.features, " "), '\0');
  command.insert(command.end(), {"--format=binary", work.add("cpu", cpu), "--format=elf", "--as-needed"});
  dl_iterate_phdr(add_library_arguments, &command);

  run_in(work.path(), command);
  fs::rename(work.path() / "job", output);
}

}  // namespace pipec
