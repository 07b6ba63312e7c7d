#pragma once

#define RUNNER_VERSION "1.0.0"
