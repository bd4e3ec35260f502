# What is installed besides programs and libraries. Only the Debian package has the systemd unit.

add_custom_command(OUTPUT penstock.1 COMMAND penstock --manual > penstock.1 DEPENDS penstock)
add_custom_target(manual ALL DEPENDS penstock.1)
add_dependencies(product manual)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/penstock.1 DESTINATION share/man/man1 COMPONENT runtime)

install(FILES completion/penstock.bash RENAME penstock DESTINATION share/bash-completion/completions COMPONENT runtime)
install(FILES completion/penstock.fish DESTINATION share/fish/vendor_completions.d COMPONENT runtime)
install(FILES completion/penstock.zsh RENAME _penstock DESTINATION share/zsh/site-functions COMPONENT runtime)

install(FILES ../README.md ../CHANGELOG.md debian/copyright DESTINATION share/doc/penstock COMPONENT runtime)
install(DIRECTORY ../docs licenses DESTINATION share/doc/penstock COMPONENT runtime)

install(FILES desktop/penstock-gui.desktop DESTINATION share/applications COMPONENT gui)
install(FILES desktop/penstock.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT gui)
