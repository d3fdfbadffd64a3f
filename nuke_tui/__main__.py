from nuke_tui.cli import main

main()
