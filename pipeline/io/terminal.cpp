#include "pipeline/io/terminal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <optional>
#include <thread>

#include "formats/text/escape.h"
#include "pipeline/io/descriptor.h"

namespace pipex::pipeline {

std::string Terminal::take_key(std::string_view& bytes) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 15> kNames{
      {{"\x1b[A", "up"},
       {"\x1bOA", "up"},
       {"\x1b[B", "down"},
       {"\x1bOB", "down"},
       {"\x1b[5~", "page-up"},
       {"\x1b[6~", "page-down"},
       {"\x1b[H", "home"},
       {"\x1b[1~", "home"},
       {"\x1b", "escape"},
       {"\r", "enter"},
       {"\n", "enter"},
       {"\x7f", "backspace"},
       {"\b", "backspace"},
       {"\x03", "interrupt"},
       {"\x1c", "interrupt"}}};
  std::size_t size = 1;
  if (bytes.starts_with("\x1b[") || bytes.starts_with("\x1bO"))
    size = std::min(bytes.find_first_not_of("0123456789;", 2), bytes.size() - 1) + 1;
  const std::string_view key = bytes.substr(0, size);
  bytes.remove_prefix(size);
  for (const auto& [sent, name] : kNames) {
    if (key == sent) return std::string(name);
  }
  return size == 1 && static_cast<unsigned char>(key[0]) >= ' ' ? std::string(key) : "";
}

class Terminal::State {
 public:
  explicit State(Handlers handlers) : handlers_(std::move(handlers)) {
    for (const int signal : {SIGWINCH, SIGCONT, SIGINT, SIGTERM, SIGHUP, SIGQUIT})
      signals_.add(signal);
    // A descriptor of our own, which may be made non-blocking. With none, there are no keys.
    if (const int tty = ::open("/dev/tty", O_RDWR | O_CLOEXEC | O_NOCTTY); tty >= 0)
      keyboard_.assign(tty);
    if (termios settings{};
        keyboard_.is_open() && ::tcgetattr(keyboard_.native_handle(), &settings) == 0)
      usual_ = settings;
    take_over();
    await_key();
    await_signal();
    thread_ = std::jthread([this] { context.run(); });
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    context.stop();
    thread_.join();
    put_back();
  }

  void draw() {
    if (!has_screen_) return;
    constexpr Size kUsualSize{24, 80};
    constexpr std::array kStyles{"", "\x1b[1m", "\x1b[7m"};
    winsize window{};
    const bool has_size =
        ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row > 0 && window.ws_col > 0;
    const Size size = has_size ? Size{window.ws_row, window.ws_col} : kUsualSize;
    std::vector<Line> lines = handlers_.draw(size);
    lines.resize(size.rows);
    std::string text;
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const Line& line = lines[row];
      text += fmt::format("\x1b[{};1H\x1b[K{}{:<{}}\x1b[m", row + 1,
                          kStyles.at(static_cast<std::size_t>(line.style)),
                          formats::first_characters(line.text, size.columns),
                          line.style == Style::inverse ? size.columns : 1);
    }
    send(text);
  }

  boost::asio::io_context context{1};

 private:
  void send(std::string_view text) {
    try {
      screen_.write_all(formats::as_bytes(text));
    } catch (const std::runtime_error&) {
      has_screen_ = false;
      handlers_.quit();  // The terminal has gone.
    }
  }
  void take_over() {
    if (usual_) {
      termios raw = *usual_;
      // Ctrl-C is then a key, and Ctrl-Z cannot leave the screen half taken.
      raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | ISIG | IEXTEN);
      raw.c_cc[VMIN] = 1;
      raw.c_cc[VTIME] = 0;
      ::tcsetattr(keyboard_.native_handle(), TCSANOW, &raw);
    }
    has_screen_ = true;
    send("\x1b[?1049h\x1b[?25l\x1b[?7l");  // The other screen, with no cursor and no wrapping.
    draw();
  }
  void put_back() {
    if (has_screen_) send("\x1b[?7h\x1b[?25h\x1b[?1049l");
    has_screen_ = false;
    if (usual_) ::tcsetattr(keyboard_.native_handle(), TCSANOW, &*usual_);
    usual_.reset();
  }
  void quit() {
    put_back();
    handlers_.quit();
  }

  void await_key() {
    if (!keyboard_.is_open()) return;
    keyboard_.async_read_some(boost::asio::buffer(typed_),
                              [this](const boost::system::error_code& error, std::size_t size) {
                                if (error) return;
                                for (std::string_view rest(typed_.data(), size); !rest.empty();) {
                                  if (const std::string key = take_key(rest);
                                      !key.empty() && !handlers_.press(key))
                                    return quit();
                                }
                                draw();
                                await_key();
                              });
  }
  void await_signal() {
    signals_.async_wait([this](const boost::system::error_code& error, int signal) {
      if (error) return;
      if (signal == SIGWINCH) {
        draw();
      } else if (signal != SIGCONT) {
        quit();
      } else if (has_screen_) {
        take_over();
      }
      await_signal();
    });
  }

  Handlers handlers_;
  Descriptor screen_{STDOUT_FILENO, "the terminal"};
  boost::asio::posix::stream_descriptor keyboard_{context};
  boost::asio::signal_set signals_{context};
  std::optional<termios> usual_;
  bool has_screen_ = false;
  std::array<char, 256> typed_{};
  std::jthread thread_;
};

Terminal::Terminal(Handlers handlers) : state_(std::make_unique<State>(std::move(handlers))) {}
Terminal::~Terminal() = default;

void Terminal::change(std::function<void()> action) {
  boost::asio::post(state_->context, [state = state_.get(), action = std::move(action)] {
    action();
    state->draw();
  });
}

}  // namespace pipex::pipeline
