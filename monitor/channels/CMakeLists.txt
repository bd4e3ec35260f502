penstock_library(channels STATIC
  SOURCES channel.cpp dingtalk.cpp email.cpp feishu.cpp message_text.cpp pagerduty.cpp slack.cpp transport.cpp
    webhook.cpp wecom.cpp
  PUBLIC penstock_project Boost::json Qt6::Core
  PRIVATE CURL::libcurl)

# A program of its own, so that no command pays for loading libcurl, and no slow receiver holds up the daemon.
add_executable(penstock-courier main.cpp)
target_link_libraries(penstock-courier PRIVATE penstock_channels)
penstock_install(penstock-courier bin)
