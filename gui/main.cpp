#include "core/arguments/command_line.hpp"
#include "gui/launch.hpp"

int main(int argc, char** argv) {
  blomers::gui::Options options;
  blomers::CommandLine line("blomers-gui",
                            "Shows and runs a pool of machines: its nodes, jobs, alerts and devices.");
  line.root()
      .argument("file", options.job_file, "A job file whose plan to preview",
                blomers::Command::Need::optional)
      .option("--server", "ADDRESS", options.server, "The scheduler: HOST:PORT, or its control.sock")
      .option("--token-file", "FILE", options.token_file, "Read the access token from this file")
      .option("--agent", "ADDRESS", options.agents, "An agent to read directly; may be repeated")
      .option("--view", "NAME", options.view,
              "The first view: overview, pool, node, graphs, jobs, schedule, usage, alerts, devices or sites")
      .option("--node", "NAME", options.nodes, "A node to graph and to show; may be repeated")
      .option("--job", "JOB", options.job, "Open the page of the job with this name or ID")
      .option("--span", "DURATION", options.span, "How far back the graphs reach, such as 6h")
      .flag("--forecast", options.forecast, "Extend the graphs with the forecast")
      .option("--theme", "NAME", options.theme, "system, light or dark")
      .option("--size", "WIDTHxHEIGHT", options.size, "The window's size")
      .option("--screenshot", "FILE.png", options.screenshot,
              "Save the window once its data has arrived, and exit")
      .flag("--tray", options.tray,
            "Show only a tray icon, with what runs on this machine and a way to pause it")
      .example("blomers-gui --server 127.0.0.1:7471")
      .example("blomers-gui --agent 127.0.0.1:7470 --view graphs --span 1d")
      .action([&options] { return blomers::gui::launch(options); });
  return line.run(argc, argv);
}
