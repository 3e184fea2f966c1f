#include "pipeline/io/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <clocale>
#include <thread>

#include "formats/text/escape.h"

#define NCURSES_NOMACROS  // Its macros have names such as `move` and `erase`.
#include <curses.h>
#include <termcap.h>

namespace pipex::pipeline {
namespace {

// Empty for a key that has no name here.
std::string name_of_key(int key) {
  constexpr std::array<std::pair<int, std::string_view>, 13> kNames{{{KEY_UP, "up"},
                                                                     {KEY_DOWN, "down"},
                                                                     {KEY_PPAGE, "page-up"},
                                                                     {KEY_NPAGE, "page-down"},
                                                                     {KEY_HOME, "home"},
                                                                     {'\x1b', "escape"},
                                                                     {'\r', "enter"},
                                                                     {'\n', "enter"},
                                                                     {KEY_BACKSPACE, "backspace"},
                                                                     {'\x7f', "backspace"},
                                                                     {'\b', "backspace"},
                                                                     {'\x03', "interrupt"},
                                                                     {'\x1c', "interrupt"}}};
  for (const auto& [code, name] : kNames) {
    if (key == code) return std::string(name);
  }
  return key >= ' ' && key < KEY_MIN ? std::string(1, static_cast<char>(key)) : "";
}

// Key codes that terminals send but their terminfo entries may lack. These include the codes of the
// keypad's application mode, which ncurses turns on.
void define_common_keys() {
  for (const auto& [sent, key] : {std::pair<const char*, int>("\x1b[A", KEY_UP),
                                  {"\x1b[B", KEY_DOWN},
                                  {"\x1b[5~", KEY_PPAGE},
                                  {"\x1b[6~", KEY_NPAGE},
                                  {"\x1b[H", KEY_HOME},
                                  {"\x1b[1~", KEY_HOME},
                                  {"\x1bOM", '\n'}})
    ::define_key(sent, key);
  for (char key = '*'; key <= '9'; ++key)
    ::define_key(std::array{'\x1b', 'O', static_cast<char>(key + '@'), '\0'}.data(), key);
}

// The rest of an escape sequence that is not known must not count as typed letters.
int next_key() {
  const int key = ::getch();
  int next = key == '\x1b' ? ::getch() : ERR;
  if (next != '[' && next != 'O') {
    if (next != ERR) ::ungetch(next);
    return key;
  }
  do next = ::getch();
  while (next >= '0' && next <= ';');
  return 0;
}

// Names are UTF-8, whatever the user's locale is. It holds for the calling thread while it lasts.
class Utf8Locale {
 public:
  Utf8Locale() : own_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), outer_(::uselocale(own_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    ::uselocale(outer_);
    if (own_ != nullptr) ::freelocale(own_);
  }

 private:
  locale_t own_, outer_;
};

}  // namespace

class Terminal::State {
 public:
  explicit State(Handlers handlers) : handlers_(std::move(handlers)) {
    // ncurses leaves alone the signals that have handlers already.
    for (const int signal : {SIGWINCH, SIGCONT, SIGINT, SIGTERM, SIGHUP, SIGQUIT})
      signals_.add(signal);
    const Utf8Locale locale;
    take_over();
    // With no terminal to read from, there are no keys.
    if (keys_) keyboard_.assign(::fcntl(::fileno(keys_.get()), F_DUPFD_CLOEXEC, 0));
    await_keys();
    await_signal();
    thread_ = std::jthread([this] {
      const Utf8Locale of_thread;
      draw();
      context.run();
    });
  }
  ~State() {
    context.stop();
    thread_.join();
    put_back();
  }

  void draw() {
    if (!screen_) return;
    if (winsize window{}; ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 &&
                          ::is_term_resized(window.ws_row, window.ws_col)) {
      ::resize_term(window.ws_row, window.ws_col);
      ::clearok(curscr, true);
    }
    const std::array<attr_t, 3> styles{A_NORMAL, A_BOLD, A_REVERSE};
    const Size size{static_cast<std::size_t>(LINES), static_cast<std::size_t>(COLS)};
    std::vector<Line> lines = handlers_.draw(size);
    lines.resize(size.rows);
    for (int row = 0; const Line& line : lines) {
      ::bkgdset(styles.at(static_cast<std::size_t>(line.style)) | ' ');
      ::move(row, 0);
      ::clrtoeol();
      ::mvaddstr(row++, 0, std::string(formats::first_characters(line.text, size.columns)).c_str());
    }
    ::refresh();
  }

  boost::asio::io_context context{1};

 private:
  void take_over() {
    constexpr int kEscapeDelayMs = 25;
    // Containers often lack the description of their user's terminal.
    // A `newterm` that fails would leak.
    const char* own = std::getenv("TERM");
    const char* type = own != nullptr && ::tgetent(nullptr, own) == 1 ? own : "xterm";
    screen_.reset(::newterm(type, stdout, keys_ ? keys_.get() : stdout));
    if (!screen_) throw Unknown("this system has no terminfo entry for the terminal");
    ::raw();  // Ctrl-C is then a key, and Ctrl-Z cannot leave the screen half taken.
    ::noecho();
    ::keypad(stdscr, true);
    define_common_keys();
    ::use_legacy_coding(0);  // Its default follows the process's locale, not the thread's.
    ::nodelay(stdscr, true);
    ::typeahead(-1);
    ::set_escdelay(kEscapeDelayMs);
    ::curs_set(0);
  }
  void put_back() {
    if (screen_) ::endwin();
    screen_.reset();
  }
  void quit() {
    put_back();
    handlers_.quit();
  }

  void await_keys() {
    if (!keyboard_.is_open()) return;
    keyboard_.async_wait(Keyboard::wait_read, [this](const boost::system::error_code& error) {
      if (error || !screen_) return;
      if (::isatty(keyboard_.native_handle()) == 0) return quit();  // The terminal has gone.
      for (int key = next_key(); key != ERR; key = next_key()) {
        if (const std::string name = name_of_key(key); !name.empty() && !handlers_.press(name))
          return quit();
      }
      draw();
      await_keys();
    });
  }
  void await_signal() {
    signals_.async_wait([this](const boost::system::error_code& error, int signal) {
      if (error) return;
      if (signal != SIGWINCH && signal != SIGCONT) {
        quit();
      } else if (screen_) {
        if (signal == SIGCONT) ::endwin();  // The next refresh sets the terminal's modes again.
        draw();
      }
      await_signal();
    });
  }

  using Keyboard = boost::asio::posix::stream_descriptor;

  Handlers handlers_;
  // A file of our own, which may be made non-blocking.
  std::unique_ptr<FILE, int (*)(FILE*)> keys_{std::fopen("/dev/tty", "re"), &std::fclose};
  std::unique_ptr<SCREEN, void (*)(SCREEN*)> screen_{nullptr, &::delscreen};
  Keyboard keyboard_{context};
  boost::asio::signal_set signals_{context};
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
